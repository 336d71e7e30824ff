badflow 1
# Setters come in any order, and what has no setter stays as it was.
needs mkey
vary second args = none "setters=no_access layout=keep", layout setters=no_access, \
  rights "layout=keep access=local_write|remote_read", \
  reversed "setters=access_last access=local_write|remote_read"

a, b = pair
key = create_mkey pd=b
post_mkey b mkey=key access=local_write|remote_write
again = post_mkey b mkey=key $args
settle
w = post a op=write remote=key:0
settle
expect again status=success
when second=none|layout: expect w status=success data=w
when second=rights|reversed: expect w status=rem_access_err unchanged=yes
