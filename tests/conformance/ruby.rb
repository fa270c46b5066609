# name: Ruby
# command: ruby
# version: {command} --version
# releases: 3\.[1-4]|4\.0
# run: {command} --disable-gems {file}
# layers: script runtime
# callback under: Array#map

WORK = Integer(ENV.fetch('WORK'))

def clock
  Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID, :millisecond)
end

def light(stop)
  while clock < stop
    i = 0
    _ = ((i * i * 31) + i) % 1009 while (i += 1) < 150_000
  end
end

def heavy(stop)
  while clock < stop
    i = 0
    _ = ((i * i * 31) + i) % 1009 while (i += 1) < 150_000 # the hot line
  end
end

def outer
  start = clock
  light(start + WORK) # the light call
  middle = clock
  heavy(middle + (2 * WORK)) # the heavy call
  puts "took light #{middle - start}\ntook heavy #{clock - middle}"
end

# By the clock, since in a rare process the same loop is several times slower on a fiber's stack.
# For a random time, or it would keep step with the samples.
def churn
  stop = Process.clock_gettime(Process::CLOCK_MONOTONIC, :microsecond) + rand(100)
  while Process.clock_gettime(Process::CLOCK_MONOTONIC, :microsecond) < stop
    i = 0
    _ = ((i * i * 31) + i) % 1009 while (i += 1) < 100
  end
end

def descend(levels)
  levels > 1 ? descend(levels - 1) : churn
end

def recursing
  descend(12)
end

def fail
  churn
  raise ArgumentError
end

def attempt
  self.fail
end

def recover
  churn
end

def raising
  attempt
rescue ArgumentError
  recover
end

def visit
  churn
end

def visiting
  [0].map { visit }
end

def produce
  2.times do
    churn
    Fiber.yield true
  end
  false
end

def consume
  churn
end

def resuming
  fiber = Fiber.new { produce }
  consume while fiber.resume
end

def measure(phase)
  start = clock
  200.times { send(phase) } while clock < start + WORK
  puts "took #{phase} #{clock - start}"
end

def hear
  $stdin.gets # the blocked line
end

def idle
  puts 'listening'
  [0].map { hear }
end

$stdout.sync = true
puts 'ready'
$stdin.gets
outer
%i[recursing raising visiting resuming].each { |phase| measure(phase) }
idle
exit 3
