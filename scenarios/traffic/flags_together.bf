badflow 1
# A request with every send flag keeps each of them: it completes, carries its data and wakes the receiver.
needs model, rc, channel, wr_api
vary op = send, send_imm, write_imm
vary api = post_send, wr
vary all flags = no signaled|inline|fence|solicited, yes inline|fence|solicited

events = create_channel side=peer
queue = create_cq channel=events
a, b = pair peer_cq=queue sig_all=$all
arm_cq queue solicited_only=yes
r = post_recv b
post a api=$api op=read
w = post a api=$api op=$op len=28 sges=2 flags=$flags
settle poll=no
got = get_cq_event events
settle
expect got result=ok
expect w status=success
expect r status=success byte_len=28
