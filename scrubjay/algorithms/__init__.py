"""The papers' formulas, as plain functions over arrays and small types."""
