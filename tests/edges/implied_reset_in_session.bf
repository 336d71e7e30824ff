badflow 1
# A state that is in the mask but not given is RESET, which would deadlock inside a poll session.
queue = create_cq via=ex
a, b = pair cq=queue
post_recv b
post a
settle poll=no
start_poll queue
modify_qp a with=state
