badflow 1
# Of two like UC sends, the first may have arrived, and the second meet a short receive.
needs uc

a, b = pair type=uc
repeat 2
  post a len=2
  post_recv b
  settle poll=no
  post_recv b len=1
end
