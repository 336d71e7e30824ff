badflow 1
# A QP takes the state of migration and the cur_state that it is given, and refuses what it cannot change.
needs rc, infiniband, model
vary change args = rearm "with=alt_path|path_mig_state mig_state=rearm", true_state "with=cur_state", \
  false_state "with=cur_state cur_state=init", caps "with=cap max_send_wr=64", \
  rate "with=rate_limit rate_limit=1000"

a, b = pair
move = modify_qp a state=rts $args
seen = query_qp a mask=state|path_mig_state
when change=rearm: expect seen mig_state=rearm|armed
when change=rearm|true_state: expect move result=ok
when change=false_state|caps: expect move result=refused
expect seen state=rts
