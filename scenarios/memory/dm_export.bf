badflow 1
# Device memory is exported as a dma-buf, and stays as it was.
needs dm, reg_mr_ex, virtual

chip = alloc_dm len=4096
descriptor = export_fd chip
copy_to_dm chip
expect descriptor result=ok
