badflow 1
# Another QP's configuration of an mkey may come after both of this one's.
needs mkey

a, b = pair
mkey1 = create_mkey
c, d = pair
post_mkey c mkey=mkey1
repeat 2
  post_mkey a mkey=mkey1
end
settle
post b op=read remote=mkey1:0
