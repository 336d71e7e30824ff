badflow 1
# A QP that is created with the builders of verbs and of mlx5 together has each of them.
needs model, mlx5, mkey, memcpy, mw2

a, b = pair scatter=off sig_all=yes \
  ops=send|send_imm|send_inv|write|write_imm|read|cmp_swap|fetch_add|local_inv|bind_mw|mr_interleaved|mr_list|mkey_configure|raw_wqe|memcpy
memory = reg_mr pd=a
window = alloc_mw pd=a
listed = create_mkey pd=a
woven = create_mkey pd=a
configured = create_mkey pd=a
repeat 3: r = post_recv b
post a api=wr op=send
post a api=wr op=send_imm
post a api=wr op=write_imm
post a api=wr op=write
post a api=wr op=read
post a api=wr op=cmp_swap
post a api=wr op=fetch_add
settle
bound = post_bind a api=wr mw=window mr=memory
post_mkey a mkey=listed builder=legacy
post_mkey a mkey=woven builder=legacy layout=interleaved
post_mkey a mkey=configured
settle
copied = post_memcpy a
raw = post a api=raw op=write
last = post a api=wr op=local_inv invalidate=window.rkey
settle
expect r status=success completions=3
expect bound status=success
expect copied status=success
expect raw status=success data=raw
expect last status=success
