"""Private: parameters, the job table, receipts and atomic outputs."""
