badflow 1
# A count of RNR retries above 7 may be taken for endless.
a, b = pair rnr_retry=47
post a op=write_imm
mr1 = reg_mr
post a op=write_imm remote=mr1:0
post_recv b
