badflow 1
# A plain poll finds each small payload in a CQE that the environment has made 128 bytes long.
needs scatter_to_cqe
vary len = 32, 33, 64

open_device env_cqe_size=128
shared = create_srq side=peer
a, b = pair sig_all=yes
c, d = pair srq=shared
r = post_recv b sges=2
s = post_recv shared sges=2
w = post a len=$len
v = post c len=$len
read = post a op=read len=$len sges=2
swap = post a op=cmp_swap
settle
expect r data=w
expect s data=v
expect read data=read
expect swap data=swap
