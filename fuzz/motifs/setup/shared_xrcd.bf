badflow 1
# XRC traffic through two handles of one domain.
needs xrc

x = open_xrcd file=1
z = open_xrcd file=1
s = create_srq xrcd=x
t = create_srq xrcd=z
a, b = pair type=xrc srq=s
get_srq_num t
post_recv t len=$len
post a api=$api srq=t len=$len
when maybe=yes: destroy z
