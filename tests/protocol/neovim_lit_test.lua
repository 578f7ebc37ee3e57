-- What a user does in Neovim with a lit test. Prints what they would see.

local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "gave up waiting for " .. what)
end

local function say(line)
  io.stdout:write(line, "\n")
end

vim.cmd.edit("stale.ll")
wait("the server", function()
  return #vim.lsp.get_clients({ bufnr = 0 }) > 0
end)
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

local document = { textDocument = vim.lsp.util.make_text_document_params() }
local lenses = client:request_sync("textDocument/codeLens", document, 60000).result
client:exec_cmd(vim.iter(lenses):find(function(lens)
  return lens.command.title == "Run test"
end).command)
wait("the failure", function()
  return #vim.diagnostic.get(0) > 0
end)
local failure = vim.diagnostic.get(0)[1]
say(failure.code .. " at line " .. failure.lnum + 1)

vim.fn.search("%twice = shl", "cw")
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title == "Regenerate the CHECK lines of @first…"
  end,
})
wait("the preview", function()
  return vim.bo.filetype == "diff"
end)
say(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"))
