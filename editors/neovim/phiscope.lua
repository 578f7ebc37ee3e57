-- phiscope for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

-- Neovim takes many .ll files for lex.
vim.filetype.add({ extension = { ll = "llvm" } })

vim.lsp.config("phiscope", {
  cmd = { "phiscope", "lsp" },
  filetypes = { "llvm" },
  root_markers = { ".git" },
  -- Neovim would hold each edit back for 150 ms.
  flags = { debounce_text_changes = 0 },
  settings = {
    phiscope = {
      -- opt = "opt-22",
      -- severity = { ["spill-order"] = "hint" },
    },
  },
  on_attach = function(client, buffer)
    vim.bo[buffer].commentstring = "; %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })

    -- :LlvmPreview instcombine, :LlvmApply structurize-cfg, :LlvmSteps default<O2>, :LlvmCompare gvn
    local commands = {
      LlvmPreview = "previewPass",
      LlvmApply = "applyPass",
      LlvmSteps = "showSteps",
      LlvmCompare = "compareBuilds",
    }
    for name, command in pairs(commands) do
      vim.api.nvim_buf_create_user_command(buffer, name, function(typed)
        local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
        local params = { uri = cursor.textDocument.uri, position = cursor.position, pass = typed.args }
        client:exec_cmd({ title = name, command = "phiscope." .. command, arguments = { params } })
      end, { nargs = 1 })
    end
  end,
})
vim.lsp.enable("phiscope")

-- The server, which is started if no .ll file has been opened yet.
local function server()
  local running = vim.lsp.get_clients({ name = "phiscope" })[1]
  if running then
    return running
  end
  local config = vim.tbl_extend("force", vim.lsp.config.phiscope, { root_dir = vim.fs.root(".", ".git") })
  local id = assert(vim.lsp.start(config, { attach = false }), "cannot start phiscope")
  local client = assert(vim.lsp.get_client_by_id(id))
  local is_ready = vim.wait(10000, function()
    return client.initialized
  end)
  assert(is_ready, "phiscope does not answer")
  return client
end

-- :LlvmLog build.log, :LlvmBitcode a.bc. Without a name they take the current file.
for name, command in pairs({ LlvmLog = "readLog", LlvmBitcode = "disassemble" }) do
  vim.api.nvim_create_user_command(name, function(typed)
    local path = typed.args == "" and vim.api.nvim_buf_get_name(0) or vim.fs.abspath(typed.args)
    local params = { uri = vim.uri_from_fname(path) }
    server():exec_cmd({ title = name, command = "phiscope." .. command, arguments = { params } })
  end, { nargs = "?", complete = "file" })
end
