badflow 1
# An eager message finds the oldest tag that matches it, and leaves all but its header in that buffer.
needs tag_matching, model
vary type = rc, dc
vary cqe_size = 64, 128
vary len = 0, 48, 5000
omit type=dc cqe_size=128

# The driver lets the entries of the QP's own CQ decide how much a CQE carries.
open_device env_cqe_size=$cqe_size
queue = create_cq cqe_size=$cqe_size readers=byte_len|qp_num|tm_info
domain = alloc_pd
shared = create_srq pd=domain max_tags=4 cq=queue
a, b = pair type=$type srq=shared pd=domain
source = reg_mr pd=a len=8k
target = reg_mr pd=b len=8k
other = add_tag shared tag=0x77
first = add_tag shared tag=0x0102030400 tag_mask=0xffffffff00 sge=target:0:$len
second = add_tag shared tag=0x0102030405
settle
w = post a tag=0x0102030405 app_ctx=0xa1b2c3d4 sge=source:0:$len+16
settle
expect w status=success
expect first status=success opcode=tm_recv wc_flags=tm_data_valid byte_len=$len
when len!=5000: expect first completions=1 wc_flags=tm_match tag=0x0102030405 app_ctx=0xa1b2c3d4
when len=5000: expect first completions=2
when len!=0: expect_bytes target:0:$len same_as=source:16
expect other completions=0
expect second completions=0
