badflow 1
# A WQE that is written by hand, and an ordinary one after it.
weight 2
needs raw_wqe
vary op = send, write, read

a, b = pair
post_recv b
post a api=raw op=$op len=$short_len x86_setters=$maybe
include traffic
include pause
