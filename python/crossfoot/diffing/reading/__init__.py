"""Read a table of any kinds of columns from text, a workbook or an `.rds` file."""
