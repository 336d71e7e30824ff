badflow 1
# Moves data through the whole of the mkey `k`, which is in the PD of `a`.
vary role weight = local 2, remote 1, send 1, receive 1
vary op = read, write

when role=local: post a api=$api op=$op sge=k:0:k.len
when role=remote: post b op=$op len=k.len remote=k:0
when role=send: post_recv b len=k.len+64
when role=send: post a api=$api sge=k:0:k.len
when role=receive: post_recv a sge=k:0:k.len
when role=receive: post b len=k.len
