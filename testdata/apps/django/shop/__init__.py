"""A fictional stationery shop, run through Django's admin."""
