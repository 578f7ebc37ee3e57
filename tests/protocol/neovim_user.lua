-- What the scripts for Neovim share.

-- `nvim -l` turns this on, which makes an error of a jump from an empty line.
vim.o.verbose = 0

local user = {}

function user.wait(what, condition)
  assert(vim.wait(60000, condition, 10), "gave up waiting for " .. what)
end

function user.say(line)
  io.stdout:write(line, "\n")
end

function user.say_buffer()
  user.say(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"))
end

function user.edit(file)
  vim.cmd.edit(file)
  user.wait("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
end

function user.code_action(at, title)
  vim.fn.search(at, "cw")
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true) ~= nil
    end,
  })
end

-- Prints the file that the server opens in answer, and goes back.
function user.show(ask)
  local source = vim.api.nvim_get_current_buf()
  ask()
  user.wait("the server's file", function()
    return vim.bo.readonly
  end)
  user.say_buffer()
  vim.api.nvim_set_current_buf(source)
end

return user
