badflow 1
# A CQ that is armed for solicited completions wakes for those and for errors only.
needs channel, rc
vary message args = plain "", solicited "flags=signaled|solicited", too_long "len=200"
vary api = post_send, wr
when api=wr: needs wr_api

events = create_channel side=peer
queue = create_cq channel=events
a, b = pair peer_cq=queue scatter=off
arm_cq queue solicited_only=yes
post_recv b
post a api=$api $args
settle poll=no
got = get_cq_event events
when message=plain: expect got result=eagain
when message!=plain: expect got result=ok
