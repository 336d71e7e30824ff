badflow 1
# An MR that grows far beyond its first pages takes its other changes along, and all its pages can be reached.
needs model, rereg_mr, write
vary change home rights args = range b local_write|remote_write "", \
  range_rights b local_write "access=local_write|remote_write", range_pd other local_write|remote_write "pd=b", \
  all other local_write "pd=b access=local_write|remote_write"

a, b = pair
other = alloc_pd side=peer
whole = reg_mr pd=b len=1MiB
theirs = reg_mr pd=$home over=whole len=100 access=$rights
again = rereg_mr theirs offset=64 len=1000000 $args
w = post a op=write len=1000000 remote=theirs:0
settle
freed = destroy other
expect again result=ok
expect w status=success data=w
expect freed result=ok
