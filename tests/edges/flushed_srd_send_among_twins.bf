badflow 1
# Of two like SRD sends, the later may have taken the receive, and the earlier is then flushed.

a, b = pair
post a
settle
post_recv b
mr = reg_mr
post_recv b
post a
poll a
poll b
post a sge=mr:mr.end-3:16
