-- What a user does in Neovim with a lit test. Prints what they would see.

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "neovim_user.lua"))

user.edit("stale.ll")
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

local document = { textDocument = vim.lsp.util.make_text_document_params() }
local lenses = client:request_sync("textDocument/codeLens", document, 60000).result
client:exec_cmd(vim.iter(lenses):find(function(lens)
  return lens.command.title == "Run test"
end).command)
user.wait("the failure", function()
  return #vim.diagnostic.get(0) > 0
end)
local failure = vim.diagnostic.get(0)[1]
user.say(failure.code .. " at line " .. failure.lnum + 1)

user.show(function()
  user.code_action("%twice = shl", "Regenerate the CHECK lines of @first…")
end)
