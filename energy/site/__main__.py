from energy.site.entry import main

main()
