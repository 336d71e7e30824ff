badflow 1
# A memcpy copies from one byte up to the device's limit; none, or one byte more, is refused.
needs memcpy
vary type = rc, dc
vary size len = one 1, odd 63, page 4096, large 100000, limit dev.max_memcpy, zero 0, \
  over dev.max_memcpy+1, wraps 2^32+64, most 2^64-1
vary before = 0, 1
omit size=limit before=1
omit size=limit type=dc
when type=rc size=page before=0: mirrors test_dma_memcpy_data
when type=rc size=over before=0: mirrors test_dma_memcpy_large_data_bad_flow

a, b = pair type=$type
repeat $before: earlier = post_memcpy a len=32
copy = post_memcpy a len=$len
later = post_memcpy a len=48
settle
when size=one|odd|page|large|limit: expect copy status=success opcode=memcpy
when size=one|odd|page|large: expect copy data=copy
when size=zero|over|wraps|most: expect copy result=einval completions=0
when before=1: expect earlier status=success data=earlier
expect later status=success data=later
