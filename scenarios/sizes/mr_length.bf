badflow 1
# An MR of one byte or of gigabytes is usable up to its last byte.
vary len = 1, 4095, 4097, 2^16, 2^31+1, 2^32+1
vary edge back = last 1, beyond 0

a, b = pair
mine = reg_mr pd=a len=$len offset=63
r = post_recv b
w = post a sge=mine:mine.end-$back:1
settle
when edge=last: expect r data=w
when edge=beyond: expect w status=loc_prot_err
