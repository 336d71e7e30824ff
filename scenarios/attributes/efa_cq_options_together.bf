badflow 1
# An EFA CQ that is created with several options has each of them: its readers, its ring, its channel and its request ids.
needs virtual, efa, hints, unsolicited
vary lock args = locked "", unlocked cq_flags=single_threaded, domain "pd=parent cq_flags=single_threaded"
vary sub_cqs = 1, 2
vary ring place = own "", dmabuf dmabuf_len=64k
vary notified channel = no "", yes channel=events

choose long_ids=yes sub_cqs=$sub_cqs
open_device
thread = alloc_td
parent = parent_domain td=thread
when notified=yes: events = create_channel
queue = create_cq readers=byte_len|imm|qp_num|src_qp|slid|sl|sgid|unsolicited $args $place $channel
a, b = pair cq=queue peer_cq=queue qp_flags=unsolicited sig_all=yes
when notified=yes: arm_cq queue
r = post_recv b
sent = post a api=wr op=send_imm flags=none
w = post a api=wr op=write_imm flags=none
when notified=yes: event = get_cq_event events
when notified=yes: expect event result=ok
settle
expect r status=success data=sent
expect w status=success data=w
