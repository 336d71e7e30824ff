badflow 1
# A configuration that the library refuses leaves the QP and the mkey usable.
needs mkey
vary fault args = not_inline "flags=signaled", rights "access=mw_bind", signature "mem_sig=crc32"
vary builder = legacy, configure
omit builder=legacy fault=signature

a, b = pair scatter=off
key = create_mkey pd=b
bad = post_mkey b mkey=key builder=$builder $args
good = post_mkey b mkey=key builder=$builder sges=2
settle
w = post a op=write remote=key:0
settle
expect bad result=refused completions=0
expect good status=success
expect w status=success data=w
