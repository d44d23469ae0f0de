"""Reading tables, the lab file and exports."""
