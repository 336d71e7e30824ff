badflow 1
# The head of an SRQ may stay at its tail until the next post.
srq1 = create_srq max_wr=1
a, b = pair srq=srq1
post_recv srq1
post a
settle
init_obj srq1
