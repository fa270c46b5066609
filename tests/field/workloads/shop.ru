# A handler for a Rack server. A request for /quit stops the server.

require 'json'

def invoice(number)
  lines = Array.new(3000) { |item| { item: "part-#{item}", cents: item * number % 997 } }
  lines.sort_by! { |line| line[:cents] }
  JSON.generate(dearest: lines.last(20), total: lines.sum { |line| line[:cents] })
end

run(lambda do |request|
  last = File.basename(request['PATH_INFO'])
  Process.kill('INT', Process.ppid) if last == 'quit'
  [200, {}, [last == 'quit' ? '' : invoice(Integer(last))]]
end)
