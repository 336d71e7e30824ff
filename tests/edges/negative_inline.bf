badflow 1
# An inline size that is negative as an int is the known defect.
q = create_qp max_inline=0x7fffff2d
