badflow 1
# A re-registration that changes two or three things changes each of them.
needs model, rereg_mr, write
vary change home rights args = range_rights b local_write "offset=128 len=256 access=local_write|remote_write", \
  range_pd other local_write|remote_write "offset=128 len=256 pd=b", \
  rights_pd other local_write "pd=b access=local_write|remote_write", \
  all other local_write "offset=128 len=256 pd=b access=local_write|remote_write"

a, b = pair
other = alloc_pd side=peer
theirs = reg_mr pd=$home access=$rights
again = rereg_mr theirs $args
inside = post a op=write remote=theirs:0
settle
beyond = post a op=write remote=theirs:theirs.end-1
settle
freed = destroy other
expect again result=ok
expect inside status=success data=inside
expect beyond status=rem_access_err
expect freed result=ok
