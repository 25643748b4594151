#!/usr/bin/env python3
from energy.site.entry import main

if __name__ == "__main__":
    main()
