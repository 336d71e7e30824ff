badflow 1
# Unsignalled requests hold their slots until a later completion is polled, and then give them back.
needs mlx5
vary api = post_send, wr
vary depth = 2, 8
vary op = write, read
vary last flags = signalled signaled, silent none

a, b = pair max_send_wr=$depth
repeat a.max_send_wr-1: w = post a api=$api op=$op flags=none
final = post a api=$api op=$op flags=$flags
settle
next = post a api=$api op=$op
settle
expect w completions=0 data=w
when last=signalled: expect next status=success
when last=silent: expect next result=enomem
