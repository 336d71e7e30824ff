badflow 1
# Messages around 2^16 bytes, and of a megabyte, arrive whole.
vary api = post_send, wr
vary op need = send rc, write write, read read
vary len = 65535, 65536, 65537, 2^20+1
needs $need
when api=wr: needs wr_api
when api=post_send: needs !efa

a, b = pair
when op=send: r = post_recv b len=$len
w = post a api=$api op=$op len=$len
settle
when op=send: expect r byte_len=$len data=w
when op!=send: expect w status=success data=w
