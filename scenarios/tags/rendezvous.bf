badflow 1
# The device fetches the bytes of a rendezvous that fit its tag's buffer, and tells the sender.
needs tag_matching, model
vary room = 3000, 2999

domain = alloc_pd
shared = create_srq max_tags=2 pd=domain
a, b = pair srq=shared pd=domain
source = reg_mr pd=domain
target = reg_mr pd=domain
notice = post_recv a
buffer = add_tag shared tag=3 sge=target:0:$room
settle
post a tmh=rendezvous tag=3 len=32 from=source:8 rendezvous=3000
settle
when room=3000: expect buffer status=success completions=2 wc_flags=tm_data_valid byte_len=3000
when room=3000: expect_bytes target:0:3000 same_as=source:8
when room=3000: expect notice status=success byte_len=32
when room=2999: expect buffer status=tm_rndv_incomplete
when room=2999: expect notice completions=0
