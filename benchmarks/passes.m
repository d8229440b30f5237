function passes(n)
% PASSES  Time statements that read and write the same long arrays, in nanoseconds an element and statement.
tasks = {@particles, @escape_times, @statistics, @relaxation, @softmax};
for k = 1:numel(tasks)
    best = Inf;
    started = tic;
    while toc(started) < 0.4
        [seconds, statements] = tasks{k}(noise(n, 1));
        best = min(best, seconds / statements / n);
    end
    fprintf('%s %.4f\n', func2str(tasks{k}), 1e9 * best);
end
end

function [seconds, statements] = particles(x)
v = 0 * x;
t = tic;
for step = 1:20
    v = v - 0.01 * x;
    x = x + 0.01 * v;
end
[seconds, statements] = deal(toc(t), 40);
end

function [seconds, statements] = escape_times(x)
c = complex(x - 1, 0.3 * x);
[z, count] = deal(c, 0 * x);
t = tic;
for step = 1:20
    z = z .* z + c;
    count = count + (real(z) .^ 2 + imag(z) .^ 2 <= 4);
end
[seconds, statements] = deal(toc(t), 40);
end

function [seconds, statements] = statistics(x)
t = tic;
for step = 1:5
    low = min(x);
    high = max(x);
    total = sum(x);
    power = sum(x .^ 2);
end
[seconds, statements] = deal(toc(t), 20);
end

function [seconds, statements] = relaxation(x)
[u, change, statements] = deal(0 * x, 1, 0);
t = tic;
while change > 1e-6
    next = 0.5 * (u + x);
    change = max(abs(next - u));
    u = next;
    statements = statements + 2;
end
seconds = toc(t);
end

function [seconds, statements] = softmax(x)
A = reshape(x, 1000, []);
t = tic;
for step = 1:10
    E = exp(A - step);
    totals = sum(E, 1);
    peaks = max(E, [], 1);
end
[seconds, statements] = deal(toc(t), 30);
end
