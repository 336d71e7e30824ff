badflow 1
# A known defect is still recognised in a context that was opened in spite of a failure.

choose fail_file=1
open_device
choose fail_file=0
a, b = pair
post_recv b
post a
step
connect a b
