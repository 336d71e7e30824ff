badflow 1
# An armed CQ notifies for whatever completes on a send queue, and not for a silent success.
needs channel, rc, !iwarp
vary work need request = write write "post a op=write", atomic atomic "post a op=fetch_add", \
  bind mw2 "post_bind a mw=window mr=memory", failure write "post a op=write flags=none sge=memory:memory.end:8", \
  silent write "post a op=write flags=none"
needs $need

events = create_channel
queue = create_cq channel=events
a, b = pair cq=queue
memory = reg_mr pd=a
when work=bind: window = alloc_mw pd=a
arm_cq queue
$request
settle poll=no
got = get_cq_event events
when work!=silent: expect got result=ok
when work=silent: expect got result=eagain
