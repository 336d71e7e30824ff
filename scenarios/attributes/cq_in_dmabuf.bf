badflow 1
# An EFA CQ works in a dma-buf that is large enough, at any page of it, lap after lap.
needs efa, hints, dmabuf
vary place length offset = start 16k 0, inside 16k 8k, short 64 0

when place=short: made = create_cq cqe=64 dmabuf_len=$length
when place=short: expect made result=refused
queue = create_cq cqe=16 dmabuf_len=16k dmabuf_offset=$offset
a, b = pair cq=queue
repeat 40
  post_recv b
  w = post a
  settle query=no
end
expect w status=success completions=40
