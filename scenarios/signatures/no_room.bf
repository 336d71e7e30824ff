badflow 1
# A signature is refused if its QP has no room for it, its mkey is too long, or its seed is none.
needs signature
vary fault inline args = room 60 "sge=near:0:516 mem_sig=crc32", seed 256 "sge=near:0:520 mem_sig=crc64 seed=invalid", \
  length 256 "layout=interleaved sge=near:0:516 rounds=2^23 mem_sig=crc32"

a, b = pair scatter=off max_inline=$inline ops=mkey_configure|write
near = reg_mr pd=a
key = create_mkey pd=a mkey_flags=indirect|signature
bad = post_mkey a mkey=key $args
w = post a api=wr op=write
settle
when fault!=room: expect bad result=refused
expect w status=success
