"""A consultation as the fields of a medical record."""
