badflow 1
# Every bit of a tag and of its mask counts, and the receiver gets the message's whole.
needs tag_matching, model
vary bit = 0, 15, 31, 32, 47, 63

queue = create_cq readers=byte_len|qp_num|tm_info
domain = alloc_pd
shared = create_srq pd=domain max_tags=4 cq=queue
a, b = pair srq=shared pd=domain
other = add_tag shared tag=0 tag_mask=2^$bit
right = add_tag shared tag=0xffffffffffffffff
settle
post a tag=0xffffffffffffffff app_ctx=0xa5c3f196
settle
expect other completions=0
expect right status=success tag=0xffffffffffffffff app_ctx=0xa5c3f196
