"""Files of any format, read as columns of text; and CSV files written safely."""
