"""The sections on tables, and on tables of counts."""
