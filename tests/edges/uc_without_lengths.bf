badflow 1
# With no lengths in its completions, a UC receiver cannot tell which messages were dropped.
cq1 = create_cq readers=none
a, b = pair type=uc peer_cq=cq1
post_recv b
post a len=1
post_recv b len=1
post a len=2
post_recv b
post a len=1
post_recv b
post a len=1
