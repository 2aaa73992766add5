"""Files of any format, read as typed columns with a codebook; and CSV files written safely."""
