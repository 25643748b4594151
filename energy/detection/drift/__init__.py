"""An appliance that uses lastingly more for the same job."""
