badflow 1
# One ibv_modify_qp that sets several optional attributes sets each of them.
needs model, rc, infiniband
vary from state = rtr "state=rts", rts ""

a, b = pair state=$from
change = modify_qp a $state with=cur_state|access|rnr_timer|alt_path|path_mig_state access=remote_write rnr_timer=9 \
  alt_sl=6 alt_timeout=20 alt_pkey_index=1 mig_state=rearm
seen = query_qp a mask=state|access|rnr_timer|alt_path|path_mig_state
w = post b op=write
settle
expect change result=ok
expect seen state=rts rnr_timer=9 alt_sl=6 alt_timeout=20 alt_pkey_index=1
expect w status=success data=w
