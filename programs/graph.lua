-- Builds random graphs, and searches each with paths that are copied at every step.
local state = 1

---@param limit integer
---@return integer
local function below(limit)
    state = (state * 75 + 74) % 65537
    return state % limit
end

local sum = 0
for _ = 1, 16 do
    local nodes = {}
    for i = 1, 4000 do
        nodes[i] = { name = "node-" .. i .. string.rep("x", below(60)), edges = {} }
    end
    for _, node in ipairs(nodes) do
        for j = 1, 1 + below(8) do
            node.edges[j] = { to = nodes[1 + below(#nodes)], cost = below(100) }
        end
    end
    local queue, seen = { { nodes[1] } }, { [nodes[1]] = true }
    for _, path in ipairs(queue) do
        for _, edge in ipairs(path[#path].edges) do
            if not seen[edge.to] then
                seen[edge.to] = true
                local longer = { table.unpack(path) }
                longer[#longer + 1] = edge.to
                queue[#queue + 1] = longer
                sum = (sum * 31 + edge.cost * #longer + #edge.to.name) % 1000003
            end
        end
    end
end
print(sum)
