badflow 1
# Completions find their queues and keys their regions, however large and far apart their numbers are.
needs model
vary numbers choices = across_12_bits "next_number=0xffd", same_low_bits "next_number=0x123 number_step=0x1000", \
  across_16_bits "next_number=0xfffc next_key_tag=0xfe first_handle=0xfffe", \
  across_23_bits "next_number=0x7ffffd first_handle=0x7ffffffd distinct_rkeys=yes", \
  highest "next_number=0xfffffb first_handle=0xffffff00"
vary cqe version = by_index no, by_number yes
vary type need = reliable "", ud ud, srq srq
omit type=ud cqe=by_number
when cqe=by_number: needs virtual
needs $need
when cqe=by_number: needs mlx5

choose cqe_version_0=$version
open_device
choose $choices
queue = create_cq cqe=256
when type=srq: first = create_srq
when type=srq: second = create_srq
when type=srq: a, b = pair cq=queue peer_cq=queue srq=first
when type=srq: c, d = pair cq=queue peer_cq=queue srq=second
when type!=srq: a, b = pair cq=queue peer_cq=queue type=$type
when type!=srq: c, d = pair cq=queue peer_cq=queue type=$type
when type=srq: repeat 2: post_recv first
when type=srq: repeat 2: r = post_recv second
when type!=srq: repeat 2: post_recv b
when type!=srq: repeat 2: r = post_recv d
post a
w = post c
settle poll=no
destroy a
destroy b
when type=srq: destroy first
post c
when type=reliable: written = post c op=write
settle
expect w status=success
expect r status=success completions=2
when type=reliable: expect written data=written
