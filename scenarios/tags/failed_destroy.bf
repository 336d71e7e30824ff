badflow 1
# A tag matching SRQ's destroy may fail at its own QP or at the SRQ, and the next one finishes it.
needs virtual, tag_matching
vary nth = 1, 2

s = create_srq max_tags=4
choose fail_destroy=$nth
refused = destroy s
again = destroy s
expect refused result=enomem
expect again result=ok
