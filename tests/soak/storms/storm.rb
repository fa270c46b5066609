# Threads, forks, signals, collections that move objects, fibers, and code that comes and goes.

Warning[:experimental] = false

def descend(depth) = depth.zero? ? 0 : 1 + [depth - 1].sum { |less| descend(less) }

def relay(depth)
  Enumerator.new do |items|
    source = depth.zero? ? (0...20).each : relay(depth - 1)
    loop { items << source.next }
  end
end

def fresh_code(seed)
  made = Class.new
  made.class_eval <<~RUBY, __FILE__, __LINE__ + 1
    def sum(count) = (0...count).sum { |i| i * #{seed} % 97 } # def sum(count) = (0...count).sum {}
  RUBY
  300.times { ObjectSpace.define_finalizer(Object.new, FINALIZER) }
  made.new.sum(3000) + relay(seed).sum + (0...100).max_by { |depth| descend(depth) }
end

def forked(status)
  child = fork do
    fresh_code(status)
    exit!(status)
  end
  Process.wait2(child).last.exitstatus
end

def endless(depth) = endless(depth + 1) + 1

def overflow
  endless(0)
rescue SystemStackError
  'too deep'
end

def interrupted
  thread = Thread.new { loop { catch(:out) { throw :out, descend(30) } } }
  Process.kill('USR1', Process.pid)
  Thread.pass
  thread.kill.join.status
end

FINALIZER = proc { descend(3) }
trap('USR1') { descend(10) }
%w[zlib json stringio date digest strscan].each_with_index do |library, round|
  require library
  total = Array.new(4) { |index| Thread.new { 3.times.sum { fresh_code(index + round) } } }
  total = total.sum(&:value)
  GC.compact
  puts [total, forked(round), overflow, interrupted, IO.popen(['echo', library], &:read)].inspect
  $stdout.flush
end
