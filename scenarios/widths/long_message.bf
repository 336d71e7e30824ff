badflow 1
# A length of more than 24 bits comes back whole in its completion.
needs null_mr, model
vary cq = plain, ex

queue = create_cq via=$cq
a, b = pair cq=queue peer_cq=queue
source = alloc_null_mr pd=a len=2^24+3
sink = alloc_null_mr pd=b len=2^24+3
r = post_recv b sge=sink:0:sink.len
post a sge=source:0:source.len
settle
expect r status=success byte_len=2^24+3
